package io.rackmedic.collector.bmc;

import io.rackmedic.runtime.settings.SiteAuthorities;
import io.rackmedic.runtime.settings.TextFiles;
import java.net.Socket;
import java.nio.file.Path;
import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import java.util.List;
import javax.net.ssl.SSLEngine;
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
  private static final class Pinned extends X509ExtendedTrustManager {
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

    @Override
    public void checkServerTrusted(X509Certificate[] chain, String type, Socket socket)
        throws CertificateException {
      checkServerTrusted(chain, type);
    }

    @Override
    public void checkServerTrusted(X509Certificate[] chain, String type, SSLEngine engine)
        throws CertificateException {
      checkServerTrusted(chain, type);
    }

    @Override
    public void checkClientTrusted(X509Certificate[] chain, String type)
        throws CertificateException {
      throw new CertificateException("no client is trusted");
    }

    @Override
    public void checkClientTrusted(X509Certificate[] chain, String type, Socket socket)
        throws CertificateException {
      checkClientTrusted(chain, type);
    }

    @Override
    public void checkClientTrusted(X509Certificate[] chain, String type, SSLEngine engine)
        throws CertificateException {
      checkClientTrusted(chain, type);
    }

    @Override
    public X509Certificate[] getAcceptedIssuers() {
      return new X509Certificate[0];
    }
  }
}
