"""A loaded model at work: its folder, its device, and the steps in which it reads a document."""
