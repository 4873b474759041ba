"""What the scripts that repeat the CASPER paper's experiments share."""
