"""One file for each kind of answer. `Value` is the plainest, and says what a kind must do."""
