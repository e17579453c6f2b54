"""The pieces of MLIR text that need no program around them: tokens and affine expressions."""
