"""What is planned: the treatments, their subjects and what is assumed of them."""
