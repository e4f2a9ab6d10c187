"""The viewer. State and commands know nothing of OpenGL; drawing and the window sit on top of them."""
