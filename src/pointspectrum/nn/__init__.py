"""Plain PyTorch parts: encoders, decoders, heads and graph convolutions."""
