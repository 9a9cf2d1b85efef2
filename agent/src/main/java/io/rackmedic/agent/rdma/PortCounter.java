package io.rackmedic.agent.rdma;

import io.rackmedic.agent.sense.Threshold;
import java.util.List;
import java.util.Optional;

/** The counters read for each port, by their names in sysfs. */
public enum PortCounter {
  RECEIVED_DATA("port_rcv_data", 64),
  TRANSMITTED_DATA("port_xmit_data", 64),
  RECEIVED_PACKETS("port_rcv_packets", 64),
  TRANSMITTED_PACKETS("port_xmit_packets", 64),
  TRANSMIT_WAITS("port_xmit_wait", 32),
  LINK_DOWNED("link_downed", 8),
  SYMBOL_ERRORS("symbol_error", 16),
  LINK_RECOVERIES("link_error_recovery", 8),
  RECEIVE_ERRORS("port_rcv_errors", 16),
  REMOTE_PHYSICAL_ERRORS("port_rcv_remote_physical_errors", 16),
  TRANSMIT_DISCARDS("port_xmit_discards", 16),
  LINK_INTEGRITY_ERRORS("local_link_integrity_errors", 4),
  BUFFER_OVERRUNS("excessive_buffer_overrun_errors", 4),
  ACK_TIMEOUTS("local_ack_timeout_err", 32),
  SEQUENCE_ERRORS("packet_seq_err", 32),
  RETRIES_EXCEEDED("req_transport_retries_exceeded", 32);

  private final String file;
  private final int bits;

  PortCounter(String file, int bits) {
    this.file = file;
    this.bits = bits;
  }

  public String file() {
    return file;
  }

  /** Whether it counts errors of the link itself, or losses of the link. */
  boolean isLinkError() {
    return this == LINK_DOWNED || threshold().isPresent();
  }

  /**
   * Whether findings rest on it, and every port of that link layer should give it. On Ethernet only
   * the count of lost links is common to all drivers.
   */
  boolean isExpectedOn(String linkLayer) {
    return switch (linkLayer) {
      case "InfiniBand" -> isLinkError();
      case "Ethernet" -> this == LINK_DOWNED;
      default -> false;
    };
  }

  /** InfiniBand's counters stick at their maximum instead of wrapping. */
  public boolean isSaturatedAt(long value) {
    return bits < 64 && value == (1L << bits) - 1;
  }

  /**
   * Where drivers keep it, best first, and what to multiply it by. Data is counted in 4-byte words.
   */
  List<Place> places() {
    return switch (this) {
      case RECEIVED_DATA ->
          List.of(
              new Place("counters_ext/port_rcv_data_64", 4),
              standard(4),
              hardware("rx_bytes"),
              hardware("rcvd_bytes"));
      case TRANSMITTED_DATA ->
          List.of(
              new Place("counters_ext/port_xmit_data_64", 4),
              standard(4),
              hardware("tx_bytes"),
              hardware("sent_bytes"));
      case RECEIVED_PACKETS -> List.of(standard(1), hardware("rx_pkts"), hardware("rcvd_pkts"));
      case TRANSMITTED_PACKETS -> List.of(standard(1), hardware("tx_pkts"), hardware("sent_pkts"));
      // mlx5's name, then Broadcom's, then EFA's.
      case ACK_TIMEOUTS ->
          List.of(hardware(file), hardware("to_retransmits"), hardware("retrans_timeout_events"));
      case SEQUENCE_ERRORS -> List.of(hardware(file), hardware("seq_err_naks_rcvd"));
      case RETRIES_EXCEEDED -> List.of(hardware(file), hardware("max_retry_exceeded"));
      default -> List.of(standard(1), hardware(file));
    };
  }

  /** Only errors of the link itself have one. Discards and retries also come from congestion. */
  Optional<Threshold> threshold() {
    return Optional.ofNullable(
        switch (this) {
          case SYMBOL_ERRORS -> Threshold.SYMBOL_ERRORS;
          case LINK_RECOVERIES -> Threshold.LINK_RECOVERIES;
          case RECEIVE_ERRORS -> Threshold.RECEIVE_ERRORS;
          case LINK_INTEGRITY_ERRORS -> Threshold.LINK_INTEGRITY_ERRORS;
          case BUFFER_OVERRUNS -> Threshold.BUFFER_OVERRUNS;
          default -> null;
        });
  }

  private Place standard(int unit) {
    return new Place("counters/" + file, unit);
  }

  private static Place hardware(String name) {
    return new Place("hw_counters/" + name, 1);
  }

  /** A file beneath the port's folder. */
  record Place(String path, int unit) {}
}
