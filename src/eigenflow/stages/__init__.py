"""The workflow's stages: files in, files out."""
