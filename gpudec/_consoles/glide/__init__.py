"""3dfx's Voodoo cards, as Glide drives them."""
