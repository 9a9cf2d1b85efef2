package io.rackmedic.core.testing;

import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * One port's part in a link test.
 *
 * @param server the IP address at which the other end waits, or null if this end is the one to wait
 * @param serverLid the other end's, on InfiniBand
 */
public record LinkEnd(
    String device, int port, @Nullable String server, @Nullable Integer serverLid) {
  private static final Pattern DEVICE = Pattern.compile("\\w[\\w.-]{0,63}");
  private static final Pattern IP_ADDRESS =
      Pattern.compile("\\d{1,3}(\\.\\d{1,3}){3}|\\p{XDigit}{0,4}(:\\p{XDigit}{0,4}){2,7}");

  public LinkEnd {
    if (!isPort(device, port)
        || (server != null && !isAddress(server))
        || (serverLid != null && !isLid(serverLid))) {
      throw new IllegalArgumentException("that is not a port with an IP address and a LID");
    }
  }

  public static boolean isPort(String device, int port) {
    return DEVICE.matcher(device).matches() && port >= 1 && port <= 255;
  }

  public static boolean isAddress(String text) {
    return IP_ADDRESS.matcher(text).matches();
  }

  /** Those above are for multicast. */
  public static boolean isLid(int lid) {
    return lid >= 1 && lid <= 0xbfff;
  }

  /** As in {@code mlx5_0/1}. */
  public String name() {
    return device + "/" + port;
  }
}
