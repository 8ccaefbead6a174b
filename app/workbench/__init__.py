"""One page about a project, served at / and written as report.html."""
