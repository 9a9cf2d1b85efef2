// The API's bodies, from the OpenAPI document, under short names for the page.
import type { components } from "#openapi";

type Schemas = components["schemas"];
export type Overview = Schemas["Overview"];
export type Tile = Schemas["Tile"];
export type HoldView = Schemas["HoldView"];
export type JobReport = Schemas["JobReport"];
export type JobReportLink = Schemas["JobReportLink"];
export type JobRun = Schemas["JobRun"];
export type NodeView = Schemas["NodeView"];
export type Finding = Schemas["Finding"];
export type Explanation = Schemas["Explanation"];
export type Measurements = Schemas["Measurements"];
export type TestedPort = Schemas["MeasurementsOfPort"];
export type HistoryEntry = Schemas["HistoryEntry"];
export type HistoryPage = Schemas["HistoryEntryPage"];
export type Incident = Schemas["IncidentView"];
export type Step = Schemas["Step"];
