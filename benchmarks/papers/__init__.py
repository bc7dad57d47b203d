"""The product's modules on the public data of their papers. docs/accuracy.md has the results."""
