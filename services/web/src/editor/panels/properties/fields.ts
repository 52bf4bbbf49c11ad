/** A field's JSON Schema, as far as the panel needs it. */
export interface FieldSchema {
  type?: string;
  format?: string;
  enum?: (string | number)[];
  minimum?: number;
  maximum?: number;
  maxLength?: number;
  pattern?: string;
  description?: string;
  /** The server derives it. */
  readOnly?: boolean;
  internal?: boolean;
}
