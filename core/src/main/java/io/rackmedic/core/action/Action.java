package io.rackmedic.core.action;

import com.fasterxml.jackson.annotation.JsonTypeInfo;
import com.fasterxml.jackson.annotation.JsonTypeName;
import java.util.regex.Pattern;

/** Everything that a collector can ask of an agent. Arguments are typed: never a command line. */
@JsonTypeInfo(use = JsonTypeInfo.Id.NAME, property = "name")
public sealed interface Action {
  ActionType type();

  /** The argument, as a person would say it. */
  String target();

  /** As in {@code load-module nvidia_uvm}. Equal actions have equal titles. */
  default String title() {
    return (type().word() + " " + target()).strip();
  }

  /** Whether links may train again after it, and so need their grace. */
  default boolean disturbsLinks() {
    return switch (this) {
      case LoadModule(KernelModule module) -> module.drivesHardware();
      case StartService(Service service) -> service == Service.NVIDIA_FABRICMANAGER;
      case RestartOpensm _, BringUpInterface _ -> true;
      case MakeDeviceNodes _ -> false;
    };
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

  /** Brings up an IPoIB interface that has an address. */
  @JsonTypeName("bring-up-interface")
  record BringUpInterface(String networkInterface) implements Action {
    static final Pattern NAME = Pattern.compile("[A-Za-z0-9][A-Za-z0-9._-]{0,14}");

    public BringUpInterface {
      if (!NAME.matcher(networkInterface).matches()) {
        throw new IllegalArgumentException("that is not the name of a network interface");
      }
    }

    @Override
    public ActionType type() {
      return ActionType.BRING_UP_INTERFACE;
    }

    @Override
    public String target() {
      return networkInterface;
    }
  }

  /** Starts an enabled daemon that has died. */
  @JsonTypeName("start-service")
  record StartService(Service service) implements Action {
    @Override
    public ActionType type() {
      return ActionType.START_SERVICE;
    }

    @Override
    public String target() {
      return service.word();
    }
  }

  /** Restarts the subnet manager, on a host that is set up to run it. */
  @JsonTypeName("restart-opensm")
  record RestartOpensm() implements Action {
    @Override
    public ActionType type() {
      return ActionType.RESTART_OPENSM;
    }

    @Override
    public String target() {
      return "";
    }
  }
}
