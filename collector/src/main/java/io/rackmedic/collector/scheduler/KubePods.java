package io.rackmedic.collector.scheduler;

import io.fabric8.kubernetes.api.model.Event;
import io.fabric8.kubernetes.api.model.EventBuilder;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.rackmedic.core.text.Texts;
import io.rackmedic.core.time.Clock;
import java.time.temporal.ChronoUnit;
import java.util.Optional;

/** Evicts and deletes pods, and leaves events on them. Each call throws what the client throws. */
record KubePods(KubernetesClient client, Clock clock) {
  /** A pod with no controller would be gone for good. */
  static boolean hasController(Pod pod) {
    return pod.getMetadata().getOwnerReferences().stream()
        .anyMatch(owner -> Boolean.TRUE.equals(owner.getController()));
  }

  /** False if its disruption budget forbids that for now. */
  boolean evict(Pod pod) {
    try {
      return client
          .pods()
          .inNamespace(pod.getMetadata().getNamespace())
          .withName(pod.getMetadata().getName())
          .evict();
    } catch (KubernetesClientException e) {
      if (e.getCode() != 404) {
        throw e;
      }
      return true;
    }
  }

  /** The event is named after the pod, so that it gets only one. Returns whether it is new. */
  boolean note(String node, String id, String text) {
    try {
      return find(node, id)
          .map(pod -> client.v1().events().resource(event(pod, text)).create())
          .isPresent();
    } catch (KubernetesClientException e) {
      if (e.getCode() != 409) {
        throw e;
      }
      return false;
    }
  }

  private Event event(Pod pod, String text) {
    ObjectMeta meta = pod.getMetadata();
    String now = clock.now().truncatedTo(ChronoUnit.SECONDS).toString();
    return new EventBuilder()
        .withNewMetadata()
        .withNamespace(meta.getNamespace())
        .withName(KubeNode.MANAGER + "." + meta.getUid())
        .endMetadata()
        .withNewInvolvedObject()
        .withApiVersion("v1")
        .withKind("Pod")
        .withNamespace(meta.getNamespace())
        .withName(meta.getName())
        .withUid(meta.getUid())
        .endInvolvedObject()
        .withType("Warning")
        .withReason("NodeFault")
        .withMessage(Texts.printable(Texts.clip(text, 500)))
        .withNewSource()
        .withComponent(KubeNode.MANAGER)
        .endSource()
        .withFirstTimestamp(now)
        .withLastTimestamp(now)
        .withCount(1)
        .build();
  }

  /** Past a deadline the pod is deleted, since a budget could hold an eviction up for ever. */
  Scheduler.JobEnd requeue(String node, String id, boolean orCancel) {
    Pod pod = find(node, id).orElse(null);
    if (pod == null) {
      return Scheduler.JobEnd.GONE;
    }
    if (orCancel) {
      var _ = client.resource(pod).delete();
      return hasController(pod) ? Scheduler.JobEnd.REQUEUED : Scheduler.JobEnd.CANCELLED;
    }
    if (!hasController(pod)) {
      return Scheduler.JobEnd.NOT_REQUEUEABLE;
    }
    if (!evict(pod)) {
      throw new KubernetesClientException("its disruption budget forbids an eviction");
    }
    return Scheduler.JobEnd.REQUEUED;
  }

  /** A StatefulSet's new pod has the old one's name, so it counts only while it is on this node. */
  private Optional<Pod> find(String node, String id) {
    String[] names = id.split("/", 2);
    return Optional.ofNullable(client.pods().inNamespace(names[0]).withName(names[1]).get())
        .filter(pod -> node.equals(pod.getSpec().getNodeName()))
        .filter(pod -> pod.getMetadata().getDeletionTimestamp() == null);
  }
}
