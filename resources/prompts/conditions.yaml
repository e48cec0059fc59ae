# Model-written.
plain: {}
