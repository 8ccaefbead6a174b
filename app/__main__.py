"""`python -m ontomine`."""

from ontomine.cli import main

main()
