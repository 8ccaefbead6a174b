"""The program, with the savings that only the owner of a process may make."""

import gc
import os
import sys


class _WithoutPandas:
    """Arrow imports pandas to ask whether a value is a frame, which no command line can give."""

    def find_spec(self, name: str, path: object, target: object = None) -> None:
        if name == "pandas":
            raise ModuleNotFoundError("The command line does not use pandas.", name=name)


def program() -> None:
    gc.set_threshold(200_000)  # imports and grounding make many objects, and few cycles
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # its idle threads spin on our cores
    sys.meta_path.insert(0, _WithoutPandas())
    from ontomine.cli import main

    try:
        main()
    finally:
        gc.freeze()  # spares the last collection


if __name__ == "__main__":
    program()
