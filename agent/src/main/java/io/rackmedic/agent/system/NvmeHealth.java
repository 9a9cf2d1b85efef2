package io.rackmedic.agent.system;

import io.rackmedic.agent.host.HostFiles;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Optional;

/**
 * A drive's SMART log, which is log page 2 in the NVMe base specification.
 *
 * @param warnings the bits of its critical warning
 * @param spare what is left of its spare blocks, in percent
 * @param used how much of its rated life is used, in percent
 */
public record NvmeHealth(int warnings, int spare, int spareLimit, int used, long mediaErrors) {
  static final int SPARE_LOW = 1;
  static final int TEMPERATURE = 1 << 1;
  static final int UNRELIABLE = 1 << 2;
  static final int READ_ONLY = 1 << 3;
  static final int BACKUP_FAILED = 1 << 4;

  private static final int MEDIA_ERRORS_AT = 160;

  /** Empty for what cannot be such a log, such as the ones that a lost device answers with. */
  static Optional<NvmeHealth> parse(byte[] page) {
    if (page.length != HostFiles.NVME_LOG_BYTES || Byte.toUnsignedInt(page[3]) > 100) {
      return Optional.empty();
    }
    return Optional.of(
        new NvmeHealth(
            Byte.toUnsignedInt(page[0]),
            Byte.toUnsignedInt(page[3]),
            Byte.toUnsignedInt(page[4]),
            Byte.toUnsignedInt(page[5]),
            ByteBuffer.wrap(page).order(ByteOrder.LITTLE_ENDIAN).getLong(MEDIA_ERRORS_AT)));
  }

  boolean warnsOf(int bit) {
    return (warnings & bit) != 0;
  }
}
