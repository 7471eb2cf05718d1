<tool id="betaalign_guide" name="BetaAlign guide" version="@TOOL_VERSION@+galaxy@VERSION_SUFFIX@" profile="@PROFILE@" license="MIT">
    <description>add sequences to a reference alignment</description>
    <macros>
        <import>macros.xml</import>
    </macros>
    <expand macro="program" operation="operation_0300"/> <!-- Sequence profile alignment -->
    <command detect_errors="exit_code"><![CDATA[
ln -s '$sequences' sequences &&
ln -s '$guide.file' '$guide.source' &&
betaalign guide sequences -o alignment --scores scores.tsv
    --format '$format'
    #if $guide.source == 'reference'
        --reference reference
        #if $guide.save_model
            --save-model model.safetensors
        #end if
    #else
        --model model
    #end if
    $keep_length
    #if $confidence
        --confidence confidence.tsv
    #end if
    #if $advanced.alphabet != 'auto'
        --alphabet '$advanced.alphabet'
    #end if
    #if $advanced.samples != 0
        --ensemble ensemble.efa --samples $advanced.samples
    #end if
    --seed $advanced.seed
    --threads "\${GALAXY_SLOTS:-1}"
    ]]></command>
    <inputs>
        <param name="sequences" type="data" format="fasta,fasta.gz,fasta.bz2,genbank,genbank.gz,embl" label="Sequences to add"/>
        <conditional name="guide">
            <param name="source" type="select" label="Add them to">
                <option value="reference" selected="true">A reference alignment</option>
                <option value="model">The reference of a saved model</option>
            </param>
            <when value="reference">
                <param name="file" argument="--reference" type="data" format="fasta,fasta.gz,fasta.bz2,stockholm,a2m,clustal" label="Reference alignment" help="Its columns stay as they are."/>
                <param argument="--save-model" type="boolean" checked="false" label="Save the fitted model" help="A later job can use it, and skip the fitting."/>
            </when>
            <when value="model">
                <param name="file" argument="--model" type="data" format="safetensors" label="Saved model" help="Made by this tool."/>
            </when>
        </conditional>
        <param argument="--format" type="select" label="Output format">
            <option value="fasta" selected="true">FASTA</option>
            <option value="stockholm">Stockholm, with the reference's annotation and each residue's posterior</option>
            <option value="a2m">A2M, with insertions in lower case</option>
        </param>
        <param argument="--keep-length" type="boolean" truevalue="--keep-length" falsevalue="" checked="false" label="Keep the reference's width" help="Inserted residues are left out of the alignment. The scores list them."/>
        <param argument="--confidence" type="boolean" checked="false" label="Write each column's confidence" help="A table with one number from 0 to 1 for each column."/>
        <section name="advanced" title="Advanced options" expanded="false">
            <param argument="--alphabet" type="select" label="Alphabet">
                <option value="auto" selected="true">Detect from the reference</option>
                <option value="nucleotide">DNA or RNA</option>
                <option value="protein">Protein</option>
            </param>
            <param argument="--samples" type="integer" value="0" min="0" max="1000" label="Sampled alignments to write" help="In EFA format: blocks of aligned FASTA, each under a line that names it."/>
            <expand macro="seed" help="The same inputs, options and seed give the same alignment."/>
        </section>
    </inputs>
    <outputs>
        <data name="alignment" format="fasta" from_work_dir="alignment" label="${tool.name} on ${on_string}: alignment">
            <change_format>
                <when input="format" value="stockholm" format="stockholm"/>
                <when input="format" value="a2m" format="a2m"/>
            </change_format>
        </data>
        <data name="scores" format="tabular" from_work_dir="scores.tsv" label="${tool.name} on ${on_string}: scores"/>
        <data name="model" format="safetensors" from_work_dir="model.safetensors" label="${tool.name} on ${on_string}: model">
            <filter>guide['source'] == 'reference' and guide['save_model']</filter>
        </data>
        <data name="column_confidence" format="tabular" from_work_dir="confidence.tsv" label="${tool.name} on ${on_string}: confidence">
            <filter>confidence</filter>
        </data>
        <data name="sampled_alignments" format="txt" from_work_dir="ensemble.efa" label="${tool.name} on ${on_string}: sampled alignments">
            <filter>advanced['samples'] != 0</filter>
        </data>
    </outputs>
    <tests>
        <test expect_num_outputs="5">
            <param name="sequences" value="guide/new.fasta" ftype="fasta"/>
            <conditional name="guide">
                <param name="source" value="reference"/>
                <param name="file" value="guide/reference.fasta" ftype="fasta"/>
                <param name="save_model" value="true"/>
            </conditional>
            <param name="keep_length" value="true"/>
            <param name="confidence" value="true"/>
            <section name="advanced">
                <param name="samples" value="2"/>
            </section>
            <output name="alignment" ftype="fasta">
                <assert_contents>
                    <has_n_lines n="32"/>
                    <has_line line="TQKTERGTQTWVVNYAGREAEAMKDGSF-M-KNVSHKYS--------WIAAFTISHA--DF-------KD"/>
                </assert_contents>
            </output>
            <output name="scores" ftype="tabular">
                <assert_contents>
                    <has_text_matching expression="\tyes\b" n="8"/>
                </assert_contents>
            </output>
            <output name="model" ftype="safetensors">
                <assert_contents>
                    <has_text text="guide model"/>
                </assert_contents>
            </output>
            <output name="sampled_alignments" ftype="txt">
                <assert_contents>
                    <has_text text="&lt;sample." n="2"/>
                </assert_contents>
            </output>
        </test>
        <test expect_failure="true" expect_exit_code="1">
            <param name="sequences" value="guide/new.fasta" ftype="fasta"/>
            <conditional name="guide">
                <param name="source" value="model"/>
                <param name="file" value="galaxy/protein.safetensors" ftype="safetensors"/>
            </conditional>
            <assert_stderr>
                <has_text text="model: cannot be read as a BetaAlign guide model: it holds something else"/>
            </assert_stderr>
        </test>
    </tests>
    <help format="markdown"><![CDATA[
## What it does

It fits a variational autoencoder and a warp to the reference alignment, and uses them to place each new sequence in
the reference's columns. Residues that fit no column get new columns. Fragments and longer sequences are welcome.

## Output

- **Alignment.** The reference's rows, then the new ones.
- **Scores.** For each new sequence: its score in bits, whether that makes it related to the reference, and the
  positions of its inserted residues.
- **Model**, on request. It holds the reference too.
    ]]></help>
    <expand macro="citations"/>
</tool>
