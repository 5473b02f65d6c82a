"""The checks of `doctor`, and the guesses and files of `init`."""
