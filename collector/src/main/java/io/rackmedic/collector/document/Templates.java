package io.rackmedic.collector.document;

import com.github.mustachejava.DefaultMustacheFactory;
import com.github.mustachejava.MustacheFactory;
import java.io.StringWriter;

/** Fills Mustache templates, which escape all that they are given. */
final class Templates {
  private static final MustacheFactory FACTORY =
      new DefaultMustacheFactory("io/rackmedic/collector/document");

  private Templates() {}

  static String fill(String template, Object model) {
    return FACTORY.compile(template).execute(new StringWriter(), model).toString();
  }
}
