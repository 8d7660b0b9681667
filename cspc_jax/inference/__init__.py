"""The exported classifier. Imports neither the trainer nor TFDS."""
