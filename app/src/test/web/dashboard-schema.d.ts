// A dashboard as Grafana's published schema has it, with the options of each core panel that we use.
import type { Dashboard, GraphFieldConfig, Panel, RowPanel, TableFieldOptions } from "@grafana/schema";
import type * as BarGauge from "@grafana/schema/dist/esm/raw/composable/bargauge/panelcfg/x/BarGaugePanelCfg_types.gen";
import type * as Stat from "@grafana/schema/dist/esm/raw/composable/stat/panelcfg/x/StatPanelCfg_types.gen";
import type * as Timeline from "@grafana/schema/dist/esm/raw/composable/statetimeline/panelcfg/x/StateTimelinePanelCfg_types.gen";
import type * as Table from "@grafana/schema/dist/esm/raw/composable/table/panelcfg/x/TablePanelCfg_types.gen";
import type * as Series from "@grafana/schema/dist/esm/raw/composable/timeseries/panelcfg/x/TimeSeriesPanelCfg_types.gen";

/** The schema's enums are plain strings in a file. */
export type AsJson<T> = T extends string
  ? `${T}`
  : T extends (infer Item)[]
    ? AsJson<Item>[]
    : T extends object
      ? { [Key in keyof T]: AsJson<T[Key]> }
      : T;

type FieldConfig = NonNullable<Panel["fieldConfig"]>;

/** Grafana fills in the options that a file leaves out. */
type CorePanel<Type, Options, Custom> = Omit<Panel, "type" | "options" | "fieldConfig"> & {
  type: Type;
  options: Partial<Options>;
  fieldConfig: {
    defaults: Omit<FieldConfig["defaults"], "custom"> & { custom?: Partial<Custom> };
    overrides: FieldConfig["overrides"];
  };
};

export type OurDashboard = AsJson<
  Omit<Dashboard, "panels"> & {
    panels: (
      | RowPanel
      | CorePanel<"stat", Stat.Options, never>
      | CorePanel<"bargauge", BarGauge.Options, never>
      | CorePanel<"timeseries", Series.Options, GraphFieldConfig>
      | CorePanel<"state-timeline", Timeline.Options, Timeline.FieldConfig>
      | CorePanel<"table", Table.Options, TableFieldOptions>
    )[];
  }
>;
