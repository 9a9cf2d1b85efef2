package io.rackmedic.agent.link;

import io.rackmedic.core.wire.JoinToken;
import io.rackmedic.runtime.settings.ServerTrust;
import io.rackmedic.runtime.settings.SiteAuthorities;
import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import javax.net.ssl.SSLEngine;
import org.jspecify.annotations.Nullable;

/**
 * Which collectors an agent believes: the one that its token pins, and those that the site has
 * signed.
 */
public final class CollectorTrustManager extends ServerTrust {
  private volatile @Nullable PinnedAuthority pinned;
  private final @Nullable SiteAuthorities site;

  public CollectorTrustManager(@Nullable String pin, @Nullable SiteAuthorities site) {
    this.pinned = pin == null ? null : new PinnedAuthority(pin);
    this.site = site;
  }

  public static CollectorTrustManager pinnedBy(JoinToken token) {
    return new CollectorTrustManager(token.authorityPin(), null);
  }

  /** The site's authorities sign for other hosts too. */
  boolean checksHostName() {
    return site != null;
  }

  /** Follows the join token's file and the authorities' as they are now. Blocks. */
  void reread(JoinToken token) {
    PinnedAuthority known = pinned;
    if (known != null && !known.pin().equals(token.authorityPin())) {
      pinned = new PinnedAuthority(token.authorityPin());
    }
    if (site != null) {
      site.reread();
    }
  }

  @Override
  public void checkServerTrusted(X509Certificate[] chain, String authType, SSLEngine engine)
      throws CertificateException {
    PinnedAuthority known = pinned;
    if (site == null || (known != null && known.isLastIn(chain))) {
      checkServerTrusted(chain, authType);
    } else {
      site.trust().checkServerTrusted(chain, authType, engine);
    }
  }

  @Override
  public void checkServerTrusted(X509Certificate[] chain, String authType)
      throws CertificateException {
    PinnedAuthority known = pinned;
    if (known == null || !known.isLastIn(chain)) {
      throw new CertificateException(
          "it is not the collector that issued this join token. If it has the site's own"
              + " certificate, set 'caFile'");
    }
    known.validate(chain);
  }
}
