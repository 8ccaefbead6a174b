"""Association rules and explained recommendations from OWL ontologies and subscriber data."""

from ontomine.base.errors import CheckFailedError, InputError, LimitError, OntomineError
from ontomine.project import Project
from ontomine.workspace.result import Result

__all__ = ["CheckFailedError", "InputError", "LimitError", "OntomineError", "Project", "Result"]
