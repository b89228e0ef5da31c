"""Mathematics that several families of methods share."""
