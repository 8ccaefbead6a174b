"""Why a request gets no answer, and the status of each reason."""

from ontomine.base.errors import InputError, LimitError, OntomineError


class NotFoundError(InputError):
    """There is no such subscriber."""


class NotAcceptableError(InputError):
    """The client takes none of the formats that the answer has."""


class OutdatedError(OntomineError):
    """The answer needs an input as it was when the run was loaded."""


class StoppedError(OntomineError):
    """The job ran out of time or memory."""


class WorkerError(OntomineError):
    """A bug. Its traceback is in the server's log."""


STATUS: dict[type[Exception], int] = {
    NotFoundError: 404,
    NotAcceptableError: 406,
    OutdatedError: 409,
    LimitError: 422,
    WorkerError: 500,
    StoppedError: 503,
}
