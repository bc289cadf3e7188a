"""What both methods need. Private: nothing here is a public name."""
