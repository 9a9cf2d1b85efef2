package io.rackmedic.runtime.settings;

import io.rackmedic.core.text.BadInputException;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.List;

/** Web addresses as people write them. */
public final class Urls {
  private Urls() {}

  /** With no scheme it is HTTP. A last slash is dropped, so that a path can follow. */
  public static URI parse(String text, String example) {
    try {
      var url =
          new URI(
              (text.contains("://") ? text.strip() : "http://" + text.strip())
                  .replaceFirst("/+$", ""));
      if (url.getHost() != null
          && url.getPort() <= 65_535
          && List.of("http", "https").contains(url.getScheme())) {
        return url;
      }
    } catch (URISyntaxException e) {
      // Reported below, with the other ways of being wrong.
    }
    throw new BadInputException("'" + text + "' is not a URL such as " + example + ".");
  }
}
