"""Each has a ceiling of its own, so that a broken limit fails a test and not the machine."""

LIMITS = {"memory_mb": 100, "max_processes": 50}
SLEEPERS = "for n in $(seq 2000); do sleep 20 & done; wait"
ORPHANS = "for n in $(seq 200); do (setsid sleep 20 &); done; sleep 20"
MEMORY = "{ head -c 300M /dev/zero; sleep 20; } | tail"
