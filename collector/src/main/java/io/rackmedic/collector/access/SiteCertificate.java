package io.rackmedic.collector.access;

import io.rackmedic.core.text.BadInputException;
import io.rackmedic.runtime.settings.SiteAuthorities;
import io.rackmedic.runtime.settings.TextFiles;
import java.io.IOException;
import java.io.StringReader;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.PrivateKey;
import java.security.PublicKey;
import java.security.Signature;
import java.security.cert.X509Certificate;
import java.security.spec.PKCS8EncodedKeySpec;
import java.util.List;
import java.util.logging.Logger;
import javax.net.ssl.KeyManagerFactory;
import org.bouncycastle.asn1.pkcs.PrivateKeyInfo;
import org.bouncycastle.openssl.PEMKeyPair;
import org.bouncycastle.openssl.PEMParser;
import org.bouncycastle.util.encoders.DecoderException;

/** A port's certificate and key, in the site's own PEM files. */
public final class SiteCertificate {
  private static final Logger LOG = Logger.getLogger(SiteCertificate.class.getName());

  /** Both may be the same file. */
  public record Source(Path certificate, Path key) {}

  private final Source source;
  private List<String> texts;
  private KeyManagerFactory identity;
  private String lastComplaint = "";

  public SiteCertificate(Source source) {
    this.source = source;
    texts = read();
    identity = parse(texts);
  }

  public KeyManagerFactory identity() {
    return identity;
  }

  /**
   * Blocks, and returns whether there is a new identity. A pair that is half replaced is not used.
   */
  public boolean reread() {
    try {
      List<String> latest = read();
      if (latest.equals(texts)) {
        return false;
      }
      identity = parse(latest);
      texts = latest;
      lastComplaint = "";
      return true;
    } catch (BadInputException e) {
      if (!lastComplaint.equals(e.getMessage())) {
        lastComplaint = String.valueOf(e.getMessage());
        LOG.warning(lastComplaint + " The earlier certificate stays in use.");
      }
      return false;
    }
  }

  private List<String> read() {
    return List.of(
        TextFiles.read(source.certificate(), "the certificate"),
        TextFiles.read(source.key(), "the key"));
  }

  private KeyManagerFactory parse(List<String> pair) {
    List<X509Certificate> chain =
        SiteAuthorities.certificates(source.certificate(), pair.getFirst());
    try {
      PublicKey expected = chain.getFirst().getPublicKey();
      PrivateKey key =
          KeyFactory.getInstance(expected.getAlgorithm())
              .generatePrivate(new PKCS8EncodedKeySpec(keyIn(pair.getLast()).getEncoded()));
      if (!belongTogether(key, expected)) {
        throw new GeneralSecurityException("they differ");
      }
      LOG.info(
          "Using the certificate in "
              + source.certificate()
              + ", which ends at "
              + chain.getFirst().getNotAfter().toInstant());
      return Authority.identity(key, chain);
    } catch (IOException | GeneralSecurityException e) {
      throw new BadInputException(
          source.key()
              + " is not the RSA or EC key of the first certificate in "
              + source.certificate()
              + ".",
          e);
    }
  }

  /** No complaint repeats the text. */
  private PrivateKeyInfo keyIn(String pem) {
    try (var parser = new PEMParser(new StringReader(pem))) {
      for (Object block = parser.readObject(); block != null; block = parser.readObject()) {
        if ((block instanceof PEMKeyPair pair ? pair.getPrivateKeyInfo() : block)
            instanceof PrivateKeyInfo key) {
          return key;
        }
      }
    } catch (IOException | DecoderException e) {
      // Told below.
    }
    throw new BadInputException(
        source.key() + " holds no private key in PEM form, or one with a passphrase.");
  }

  private static boolean belongTogether(PrivateKey key, PublicKey expected)
      throws GeneralSecurityException {
    Signature signature =
        Signature.getInstance(
            expected.getAlgorithm().equals("EC") ? "SHA256withECDSA" : "SHA256withRSA");
    signature.initSign(key);
    byte[] signed = signature.sign();
    signature.initVerify(expected);
    return signature.verify(signed);
  }
}
