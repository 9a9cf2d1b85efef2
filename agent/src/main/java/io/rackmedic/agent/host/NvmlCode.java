package io.rackmedic.agent.host;

/** NVML's return codes. */
public final class NvmlCode {
  public static final int SUCCESS = 0;
  public static final int INVALID_ARGUMENT = 2;
  public static final int NOT_SUPPORTED = 3;
  public static final int NO_PERMISSION = 4;
  public static final int NOT_FOUND = 6;
  static final int INSUFFICIENT_SIZE = 7;
  public static final int DRIVER_NOT_LOADED = 9;
  static final int TIMEOUT = 10;
  public static final int NO_LIBRARY = 12;
  public static final int NO_FUNCTION = 13;
  public static final int GPU_LOST = 15;
  public static final int RESET_REQUIRED = 16;
  public static final int VERSION_MISMATCH = 18;
  public static final int WRONG_STRUCT_VERSION = 25;
  public static final int UNKNOWN_ERROR = 999;

  /** Not NVML's own: the call has not returned, or was given up. */
  public static final int HUNG = -1;

  /** Not NVML's own: the process that made the call has died. */
  public static final int CRASHED = -2;

  private NvmlCode() {}

  /** Whether the code only says that this GPU or library has no such value. */
  static boolean meansAbsent(int code) {
    return code == NOT_SUPPORTED
        || code == NO_FUNCTION
        || code == INVALID_ARGUMENT
        || code == WRONG_STRUCT_VERSION
        || code == NOT_FOUND;
  }

  public static String describe(int code) {
    return switch (code) {
      case NO_PERMISSION, 17 -> "permission denied";
      case NOT_FOUND, 28 -> "no such GPU";
      case 8 -> "a power cable is not attached";
      case DRIVER_NOT_LOADED -> "the driver is not loaded";
      case NO_LIBRARY -> Nvml.LIBRARY + " is not installed or cannot be loaded";
      case GPU_LOST -> "the GPU is lost";
      case RESET_REQUIRED -> "the GPU needs a reset";
      case VERSION_MISMATCH -> "the library and the kernel module differ in version";
      case HUNG -> "the call has not returned";
      case CRASHED -> "the process that calls it has crashed, or cannot be started";
      default -> "error " + code;
    };
  }
}
