"""One function a command. Each is a method of Project and a subcommand of the program."""
