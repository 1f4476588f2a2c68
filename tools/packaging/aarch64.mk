# Compiles the analyser's SOURCES for aarch64, into the folder OUT. INCLUDES has
# the -I options.

# Arm's fused multiply-add rounds differently, and a figure must not depend on
# the machine that reads the trace.
COMPILE = aarch64-linux-gnu-g++ -std=c++17 -O2 -DNDEBUG -ffp-contract=off \
  -D_FORTIFY_SOURCE=1 -fstack-protector -ffunction-sections -fdata-sections $(INCLUDES)

objects: $(SOURCES:%.cc=$(OUT)/%.o)

$(OUT)/%.o: %.cc $(OUT)/common.h.gch
	mkdir -p $(@D)
	$(COMPILE) -include $(OUT)/common.h -Werror=invalid-pch -c $< -o $@

# Parsing these headers once saves two fifths of the time.
$(OUT)/common.h.gch:
	mkdir -p $(@D)
	printf '#include <%s>\n' >$(OUT)/common.h \
	  algorithm deque filesystem functional map optional set \
	  absl/algorithm/container.h absl/container/flat_hash_map.h absl/status/statusor.h \
	  absl/strings/str_format.h absl/strings/str_join.h absl/strings/str_split.h \
	  glog/logging.h google/protobuf/generated_message_reflection.h google/protobuf/message.h
	$(COMPILE) -x c++-header $(OUT)/common.h -o $@
