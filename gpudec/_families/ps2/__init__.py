"""The PS2's textures: Sega's SVR, SVM and SVP, and Sony's TIM2."""
