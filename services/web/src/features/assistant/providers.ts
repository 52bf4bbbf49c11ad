import { readSetup } from "./api";
import { useAssistant, useChoice } from "./store";

export const loadSetup = (canvas: string) => readSetup(canvas).then((setup) => useAssistant.setState({ setup }));

/** The one that this browser chose last, or else the default. */
export function useProvider() {
  const providers = useAssistant(({ setup }) => setup?.providers);
  const { providerId } = useChoice();
  return providers?.find(({ id }) => id === providerId) ?? providers?.[0];
}
