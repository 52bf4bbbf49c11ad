/** Why something failed, if it has. */
export const Problem = ({ children }: { children: string | null | undefined }) =>
  children && (
    <p className="problem" role="alert">
      {children}
    </p>
  );
