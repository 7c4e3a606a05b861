# Builds the engine as OpenBench asks: make -j EXE=NAME [EVALFILE=NETWORK]
EXE ?= assay-engine
SUFFIX := $(if $(filter Windows_NT,$(OS)),.exe)
export ASSAY_EVALFILE := $(if $(EVALFILE),$(abspath $(EVALFILE)))

.PHONY: engine
engine:
	+cargo build --release --locked --target-dir target --no-default-features --bin assay-engine
	"target/release/assay-engine$(SUFFIX)" isready
	cp "target/release/assay-engine$(SUFFIX)" "$(EXE)$(SUFFIX)"
