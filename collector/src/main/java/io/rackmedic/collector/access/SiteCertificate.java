package io.rackmedic.collector.access;

import io.rackmedic.core.text.BadInputException;
import io.rackmedic.core.time.Clock;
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
import java.time.Instant;
import java.util.List;
import java.util.Optional;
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

  /** What the two files held at one time. */
  private record Loaded(
      List<String> texts, KeyManagerFactory identity, Validity validity, boolean chainFits) {
    /** Why clients would turn it down. */
    Optional<String> flaw(Instant now) {
      if (now.isAfter(validity.until())) {
        return Optional.of("expired at " + validity.until());
      }
      if (now.isBefore(validity.from())) {
        return Optional.of("is not valid before " + validity.from());
      }
      return chainFits ? Optional.empty() : Optional.of("none of the others in it has signed");
    }
  }

  private final Source source;
  private final Clock clock;
  private volatile Loaded inUse;
  private String lastComplaint = "";

  /**
   * One with a flaw is used all the same: there is no other, and our clock may be what is wrong.
   */
  public SiteCertificate(Source source, Clock clock) {
    this.source = source;
    this.clock = clock;
    inUse = parse(read());
    announce();
  }

  public KeyManagerFactory identity() {
    return inUse.identity();
  }

  /** Any thread may ask. */
  public Validity validity() {
    return inUse.validity();
  }

  private void announce() {
    LOG.info(
        "Using the certificate in "
            + source.certificate()
            + ", which ends at "
            + validity().until());
    complaintAbout(inUse).ifPresent(flaw -> LOG.warning(flaw + " Clients will turn it down."));
  }

  private Optional<String> complaintAbout(Loaded loaded) {
    return loaded
        .flaw(clock.now())
        .map(flaw -> source.certificate() + " holds a certificate that " + flaw + ".");
  }

  /**
   * Blocks, and returns whether there is a new identity. A pair that is half replaced is not used,
   * and one with a flaw never replaces a good one. It is looked at again each time.
   */
  public boolean reread() {
    try {
      List<String> texts = read();
      if (texts.equals(inUse.texts())) {
        lastComplaint = "";
        return false;
      }
      Loaded latest = parse(texts);
      Optional<String> complaint = complaintAbout(latest);
      if (complaint.isPresent() && complaintAbout(inUse).isEmpty()) {
        throw new BadInputException(complaint.get());
      }
      inUse = latest;
      lastComplaint = "";
      announce();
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

  private Loaded parse(List<String> pair) {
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
      X509Certificate own = chain.getFirst();
      return new Loaded(
          pair,
          Authority.identity(key, chain),
          // Clients go by their own copy of a root, so the dates of one in the file do not count.
          Validity.of(
              chain.stream().filter(each -> each.equals(own) || !signs(each, each)).toList()),
          chain.size() == 1 || chain.stream().anyMatch(each -> signs(each, own)));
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

  private static boolean signs(X509Certificate issuer, X509Certificate certificate) {
    try {
      certificate.verify(issuer.getPublicKey());
      return true;
    } catch (GeneralSecurityException e) {
      return false;
    }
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
