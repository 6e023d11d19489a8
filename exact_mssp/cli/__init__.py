"""The command line. Commands import the library only when run, so that --help is quick."""
