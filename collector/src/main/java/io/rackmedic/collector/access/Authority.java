package io.rackmedic.collector.access;

import io.rackmedic.core.text.BadInputException;
import io.rackmedic.core.text.Texts;
import io.rackmedic.core.wire.JoinToken;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.math.BigInteger;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.KeyStore;
import java.security.PrivateKey;
import java.security.PublicKey;
import java.security.SecureRandom;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;
import java.security.spec.PKCS8EncodedKeySpec;
import java.time.Duration;
import java.time.Instant;
import java.util.Base64;
import java.util.Date;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.net.ssl.KeyManagerFactory;
import javax.security.auth.x500.X500Principal;
import org.bouncycastle.asn1.x509.BasicConstraints;
import org.bouncycastle.asn1.x509.Extension;
import org.bouncycastle.cert.jcajce.JcaX509v3CertificateBuilder;
import org.bouncycastle.operator.OperatorCreationException;
import org.bouncycastle.operator.jcajce.JcaContentSignerBuilder;

/** The collector's own certificate authority, which join tokens pin. */
public final class Authority {
  public static final String FILE = "authority.pem";
  private static final X500Principal NAME = new X500Principal("CN=Rackmedic authority");
  // From long ago, because a node that has just booted may not know the date yet.
  private static final Instant VALID_FROM = Instant.EPOCH;
  private static final Duration LIFETIME = Duration.ofDays(30 * 365);

  private final PrivateKey key;
  private final X509Certificate certificate;

  private Authority(PrivateKey key, X509Certificate certificate) {
    this.key = key;
    this.certificate = certificate;
  }

  /** A new key and certificate, as they are stored. */
  public static String create(Instant now) {
    try {
      KeyPair pair = newKeyPair();
      return encode("PRIVATE KEY", pair.getPrivate().getEncoded())
          + encode(
              "CERTIFICATE", sign(NAME, pair.getPublic(), pair.getPrivate(), now).getEncoded());
    } catch (IOException | GeneralSecurityException | OperatorCreationException e) {
      throw new IllegalStateException("cannot create a certificate authority", e);
    }
  }

  public static Authority of(String pem) {
    try {
      return new Authority(
          KeyFactory.getInstance("EC")
              .generatePrivate(new PKCS8EncodedKeySpec(decode(pem, "PRIVATE KEY"))),
          certificate(decode(pem, "CERTIFICATE")));
    } catch (IOException | GeneralSecurityException | IllegalArgumentException e) {
      throw unusable(Texts.reason(e));
    }
  }

  public static BadInputException missing() {
    return unusable("it is missing, and every join token pins it");
  }

  private static BadInputException unusable(String why) {
    return new BadInputException(
        "Cannot use "
            + FILE
            + " in the data folder: "
            + why
            + ". Put back a copy of it, or move the folder aside and run 'rackmedic restore'.");
  }

  public Validity validity() {
    return Validity.of(List.of(certificate));
  }

  public String pin() {
    return JoinToken.pinOf(certificate);
  }

  /** A new key and certificate for this run of the collector. They are never stored. */
  public KeyManagerFactory issueServerIdentity(Instant now) {
    try {
      KeyPair pair = newKeyPair();
      return identity(
          pair.getPrivate(),
          List.of(
              sign(new X500Principal("CN=Rackmedic collector"), pair.getPublic(), key, now),
              certificate));
    } catch (IOException | GeneralSecurityException | OperatorCreationException e) {
      throw new IllegalStateException("cannot issue the collector's certificate", e);
    }
  }

  static KeyManagerFactory identity(PrivateKey key, List<X509Certificate> chain)
      throws IOException, GeneralSecurityException {
    KeyStore store = KeyStore.getInstance("JKS");
    store.load(null, null);
    store.setKeyEntry("collector", key, new char[0], chain.toArray(X509Certificate[]::new));
    KeyManagerFactory factory =
        KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
    factory.init(store, new char[0]);
    return factory;
  }

  private static KeyPair newKeyPair() throws GeneralSecurityException {
    KeyPairGenerator generator = KeyPairGenerator.getInstance("EC");
    generator.initialize(256);
    return generator.generateKeyPair();
  }

  private static X509Certificate sign(
      X500Principal subject, PublicKey publicKey, PrivateKey signer, Instant now)
      throws IOException, GeneralSecurityException, OperatorCreationException {
    return certificate(
        new JcaX509v3CertificateBuilder(
                NAME,
                new BigInteger(120, new SecureRandom()),
                Date.from(VALID_FROM),
                Date.from(now.plus(LIFETIME)),
                subject,
                publicKey)
            .addExtension(
                Extension.basicConstraints, true, new BasicConstraints(subject.equals(NAME)))
            .build(new JcaContentSignerBuilder("SHA256withECDSA").build(signer))
            .getEncoded());
  }

  private static X509Certificate certificate(byte[] der) throws CertificateException {
    return (X509Certificate)
        CertificateFactory.getInstance("X.509").generateCertificate(new ByteArrayInputStream(der));
  }

  private static String encode(String label, byte[] der) {
    return "-----BEGIN "
        + label
        + "-----\n"
        + Base64.getMimeEncoder(64, new byte[] {'\n'}).encodeToString(der)
        + "\n-----END "
        + label
        + "-----\n";
  }

  private static byte[] decode(String pem, String label) throws IOException {
    Matcher block = Pattern.compile("-----BEGIN " + label + "-----([^-]+)-----END").matcher(pem);
    if (!block.find()) {
      throw new IOException("it holds no " + label.toLowerCase(Locale.ROOT));
    }
    return Base64.getMimeDecoder().decode(block.group(1));
  }
}
