package io.rackmedic.collector.access;

import static org.assertj.core.api.Assertions.assertThat;

import io.rackmedic.collector.clock.ManualClock;
import java.math.BigInteger;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.time.Duration;
import java.time.Instant;
import java.util.Date;
import javax.net.ssl.KeyManagerFactory;
import javax.security.auth.x500.X500Principal;
import org.bouncycastle.cert.jcajce.JcaX509v3CertificateBuilder;
import org.bouncycastle.openssl.jcajce.JcaPEMWriter;
import org.bouncycastle.openssl.jcajce.JcaPKCS8Generator;
import org.bouncycastle.operator.jcajce.JcaContentSignerBuilder;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SiteCertificateTest {
  @TempDir Path folder;
  private final ManualClock clock = new ManualClock(day(100));
  private KeyPair root;
  private KeyPair issuer;
  private KeyPair key;

  private static Instant day(int number) {
    return Instant.parse("2026-01-01T00:00:00Z").plus(Duration.ofDays(number));
  }

  @BeforeEach
  void makeKeys() throws Exception {
    KeyPairGenerator generator = KeyPairGenerator.getInstance("EC");
    root = generator.generateKeyPair();
    issuer = generator.generateKeyPair();
    key = generator.generateKeyPair();
  }

  private static Object certificate(KeyPair subject, KeyPair signer, int from, int until)
      throws Exception {
    return new JcaX509v3CertificateBuilder(
            new X500Principal("CN=" + signer.getPublic().hashCode()),
            BigInteger.ONE,
            Date.from(day(from)),
            Date.from(day(until)),
            new X500Principal("CN=" + subject.getPublic().hashCode()),
            subject.getPublic())
        .build(new JcaContentSignerBuilder("SHA256withECDSA").build(signer.getPrivate()));
  }

  private SiteCertificate.Source put(Object... chain) throws Exception {
    Path file = folder.resolve("site.pem");
    try (var pem = new JcaPEMWriter(Files.newBufferedWriter(file))) {
      for (Object certificate : chain) {
        pem.writeObject(certificate);
      }
      pem.writeObject(new JcaPKCS8Generator(key.getPrivate(), null));
    }
    return new SiteCertificate.Source(file, file);
  }

  private void assertKept(SiteCertificate site, Object... chain) throws Exception {
    KeyManagerFactory before = site.identity();
    put(chain);
    assertThat(site.reread()).isFalse();
    assertThat(site.identity()).isSameAs(before);
    assertThat(site.validity().until()).isEqualTo(day(200));
  }

  @Test
  void aGoodOneStaysUntilAnotherIsGood() throws Exception {
    var site = new SiteCertificate(put(certificate(key, issuer, 0, 200)), clock);
    Object renewed = certificate(key, issuer, 90, 400);

    assertKept(site, certificate(key, issuer, 0, 99));
    assertKept(site, certificate(issuer, root, 0, 400));
    assertKept(site, renewed, certificate(issuer, root, 0, 99));
    assertKept(site, renewed, certificate(root, root, 0, 400));
    assertKept(site, certificate(key, issuer, 101, 300));

    clock.advance(Duration.ofDays(2));
    assertThat(site.reread()).isTrue();
    assertThat(site.validity()).isEqualTo(new Validity(day(101), day(300)));
    assertThat(site.reread()).isFalse();
  }

  @Test
  void aChainEndsWithItsFirstIntermediateButNotWithItsRoot() throws Exception {
    SiteCertificate.Source source =
        put(
            certificate(key, issuer, 90, 400),
            certificate(issuer, root, 0, 300),
            certificate(root, root, 0, 50));
    assertThat(new SiteCertificate(source, clock).validity())
        .isEqualTo(new Validity(day(90), day(300)));
  }

  @Test
  void anExpiredOneStartsAndGivesWayEvenToOneThatIsEarly() throws Exception {
    var site = new SiteCertificate(put(certificate(key, issuer, 0, 99)), clock);
    put(certificate(key, issuer, 101, 300));
    assertThat(site.reread()).isTrue();
  }
}
