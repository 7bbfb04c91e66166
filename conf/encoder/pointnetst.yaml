# The file in src/pointspectrum/nn/encoders.
name: pointnetst
