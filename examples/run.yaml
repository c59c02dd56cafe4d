# The files hold random numbers in place of GPT-2's tokens.
length: 128       # tokens in a row
tokens: 40K       # the budget
holdout: 5%       # of each source's documents
dtype: uint16
eos: 50256
sources:
  web:  {files: data/web/, weight: 3, epochs: 2}
  code: {files: data/code.bin, weight: 1, epochs: 4}
  math: {files: data/math.bin, epochs: 2}
phases:
  - {from: 70%, to: 90%, weights: {code: 1, math: 1}}
