#!/usr/bin/env python3
from regunits.cli.main import script

script("describe_elements")
