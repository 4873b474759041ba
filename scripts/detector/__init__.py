"""What the scripts that build and measure the Ponzi detector share."""
