package io.rackmedic.runtime.settings;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.rackmedic.core.text.BadInputException;
import io.rackmedic.core.text.Texts;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;
import java.util.ArrayList;
import java.util.List;
import java.util.logging.Logger;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.net.ssl.TrustManagerFactory;
import javax.net.ssl.X509ExtendedTrustManager;

/** The certificate authorities in one of the site's PEM files. */
public final class SiteAuthorities {
  private static final Logger LOG = Logger.getLogger(SiteAuthorities.class.getName());
  private static final Pattern CERTIFICATE =
      Pattern.compile("-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----");

  private final Path file;
  private String text;
  private volatile X509ExtendedTrustManager trust;

  public SiteAuthorities(Path file) {
    this.file = file;
    text = read();
    trust = trusting(certificates(file, text));
  }

  private String read() {
    return TextFiles.read(file, "the certificate authorities");
  }

  public X509ExtendedTrustManager trust() {
    return trust;
  }

  /** Blocks. If the file has become unusable, what it held before stands. */
  public void reread() {
    try {
      String latest = read();
      if (!latest.equals(text)) {
        text = latest;
        trust = trusting(certificates(file, latest));
      }
    } catch (BadInputException e) {
      LOG.warning(e.getMessage() + " The earlier authorities stay in use.");
    }
  }

  /** Whatever else the text holds is passed over. */
  public static List<X509Certificate> certificates(Path file, String pem) {
    var found = new ArrayList<X509Certificate>();
    try {
      for (Matcher block = CERTIFICATE.matcher(pem); block.find(); ) {
        found.add(
            (X509Certificate)
                CertificateFactory.getInstance("X.509")
                    .generateCertificate(new ByteArrayInputStream(block.group().getBytes(UTF_8))));
      }
    } catch (CertificateException e) {
      throw new BadInputException(
          file + " holds a damaged certificate: " + Texts.reason(e) + ".", e);
    }
    if (found.isEmpty()) {
      throw new BadInputException(
          file + " holds no certificate in PEM form, which begins '-----BEGIN CERTIFICATE-----'.");
    }
    return found;
  }

  private static X509ExtendedTrustManager trusting(List<X509Certificate> authorities) {
    try {
      KeyStore store = KeyStore.getInstance("JKS");
      store.load(null, null);
      for (Certificate authority : authorities) {
        store.setCertificateEntry("authority" + store.size(), authority);
      }
      TrustManagerFactory factory = TrustManagerFactory.getInstance("PKIX");
      factory.init(store);
      return (X509ExtendedTrustManager) factory.getTrustManagers()[0];
    } catch (IOException | GeneralSecurityException e) {
      throw new IllegalStateException("every Java runtime has PKIX", e);
    }
  }
}
