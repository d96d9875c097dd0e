/** The contents of `header.json`: what was asked for, written once before the worker starts. */
export interface Header {
  id: string;
  agent: string | null;
  label: string | null;
  project: string | null;
  task: string | null;
  format: string | null;
  parent: string | null;
  cwd: string | null;
  dir: string;
  model_requested: string | null;
  model_source: string | null;
  branch: string | null;
  created: string | null;
  theme: { name: string; loudness: string } | null;
  command: string[] | null;
  name?: string;
  permission?: string;
  continues?: string;
}
