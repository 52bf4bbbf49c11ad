/** The server's latest answers, by what was asked. A request that fails is made again when it is next wanted. */
export class Answers<Answer> {
  private readonly known = new Map<string, Promise<Answer>>();

  constructor(private readonly most: number) {}

  to(question: string, ask: () => Promise<Answer>): Promise<Answer> {
    const { known } = this;
    const answer = known.get(question) ?? ask().catch((error) => (known.delete(question), Promise.reject(error)));
    known.delete(question);
    known.set(question, answer);
    if (known.size > this.most) known.delete(known.keys().next().value!);
    return answer;
  }

  clear(): void {
    this.known.clear();
  }
}
