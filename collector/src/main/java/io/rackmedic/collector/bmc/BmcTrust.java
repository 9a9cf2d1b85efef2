package io.rackmedic.collector.bmc;

import io.rackmedic.runtime.settings.ServerTrust;
import io.rackmedic.runtime.settings.SiteAuthorities;
import io.rackmedic.runtime.settings.TextFiles;
import java.nio.file.Path;
import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import java.util.List;
import javax.net.ssl.X509ExtendedTrustManager;

/** Decides whether a server is the BMC, before it is told the password. */
final class BmcTrust {
  private BmcTrust() {}

  static X509ExtendedTrustManager of(BmcLogin.Https settings) {
    Path file = settings.certificates();
    return settings.pinned()
        ? new Pinned(SiteAuthorities.certificates(file, TextFiles.read(file, "the certificate")))
        : new SiteAuthorities(file).trust();
  }

  /** A BMC's own certificate seldom has its name in it, and has often expired. */
  private static final class Pinned extends ServerTrust {
    private final List<X509Certificate> pins;

    Pinned(List<X509Certificate> pins) {
      this.pins = pins;
    }

    @Override
    public void checkServerTrusted(X509Certificate[] chain, String type)
        throws CertificateException {
      if (chain.length == 0 || !pins.contains(chain[0])) {
        throw new CertificateException("its certificate is not the one in 'certificateFile'");
      }
    }
  }
}
