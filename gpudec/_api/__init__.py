"""The public classes and functions. They check their arguments, and leave the work to the packages below."""
