"""3dfx Glide textures: .3df."""
