package io.rackmedic.core.action;

import com.fasterxml.jackson.annotation.JsonTypeInfo;
import com.fasterxml.jackson.annotation.JsonTypeName;

/** Everything that a collector can ask of an agent. Arguments are typed: never a command line. */
@JsonTypeInfo(use = JsonTypeInfo.Id.NAME, property = "name")
public sealed interface Action {
  ActionType type();

  /** The argument, as a person would say it. */
  String target();

  /** As in {@code load-module nvidia_uvm}. Equal actions have equal titles. */
  default String title() {
    return type().word() + " " + target();
  }

  /** Loads a kernel module. */
  @JsonTypeName("load-module")
  record LoadModule(KernelModule module) implements Action {
    @Override
    public ActionType type() {
      return ActionType.LOAD_MODULE;
    }

    @Override
    public String target() {
      return module.word();
    }
  }

  /** Makes the family's missing device nodes and replaces its wrong ones. */
  @JsonTypeName("make-device-nodes")
  record MakeDeviceNodes(DeviceFamily family) implements Action {
    @Override
    public ActionType type() {
      return ActionType.MAKE_DEVICE_NODES;
    }

    @Override
    public String target() {
      return family.word();
    }
  }
}
