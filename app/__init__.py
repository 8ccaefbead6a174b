"""ontomine"""
